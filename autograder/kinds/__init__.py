"""All that differs between kinds of assignment. The rest of the engine knows only `Assignment`."""
