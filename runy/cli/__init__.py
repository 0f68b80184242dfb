"""What all commands share: the dispatcher, argument parsing, and text for terminals and pipes."""
