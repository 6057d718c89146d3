"""Set-up and build scripts. None of this ships."""
