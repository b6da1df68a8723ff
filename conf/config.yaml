# One file from each group. To see every other key and its default: creditlab run --cfg job
defaults:
  - creditlab_schema
  - data: german
  - model: svm
  - optional space: ${model}
  - search: tpe
  - balance: oversample
  - inference: none
  - executor: local
  - _self_
