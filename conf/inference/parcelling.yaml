method: parcelling
