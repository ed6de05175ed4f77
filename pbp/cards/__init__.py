"""What a post can carry besides words: called rolls, clues and opposed rolls."""
