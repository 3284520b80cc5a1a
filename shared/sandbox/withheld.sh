# This stands in for a script that sets variables of the user's own, which no sandbox may see.
