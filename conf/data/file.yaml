# Your own table: data=file data.path=FILE data.target=COLUMN
path: null
target: null
