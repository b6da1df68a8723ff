name: boosting
