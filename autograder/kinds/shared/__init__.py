"""What more than one kind of assignment uses."""
