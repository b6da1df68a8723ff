method: smote
