"""Other services' exports, each read into the messages that `chat` makes a campaign of."""
