"""The command line: a file a command, each a thin call of a public function."""
