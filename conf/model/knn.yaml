name: knn
