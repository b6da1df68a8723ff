# A query: data=sql data.url=URL data.query="select ..." data.target=COLUMN
# Without data.url, the address comes from the environment variable CREDITLAB_DATA_URL.
url: null
query: null
target: null
