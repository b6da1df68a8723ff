"""`creditlab history`: every change of the champion."""
