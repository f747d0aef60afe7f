"""An assignment's hidden tests: collecting them, drawing their examples once, and replaying those."""
