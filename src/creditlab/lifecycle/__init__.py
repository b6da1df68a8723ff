"""What each verb does, with no parsing, statistics or formatting."""
