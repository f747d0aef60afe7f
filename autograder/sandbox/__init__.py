"""Where students' code runs. `client` is the trusted side; `server` and its imports run inside."""
