method: reweighting
