"""The verbs. Each is one folder with its flags, its public function and its result."""
