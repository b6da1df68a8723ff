distance: [euclidean, manhattan]
votes: [distance, equal]
k: {choices: [5, 9, 15, 21, 31, 45, 65, 91, 131, 201], sweep: true}
