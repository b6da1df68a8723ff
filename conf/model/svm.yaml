name: svm
