"""Charts as PNG pictures, drawn by Matplotlib."""
