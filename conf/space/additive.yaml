pairs: [40]
