name: elastic_net
