"""What the commands and the console share: asking things of a pass, and reading what came of them."""
