"""What a GM does about posts, rolls and scenes, and the safety tools."""
