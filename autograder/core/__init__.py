"""What every other folder uses: results, messages, errors, files, times and processes."""
