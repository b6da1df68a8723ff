name: forest
