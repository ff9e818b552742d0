"""Mining in the background, as Procrastinate jobs."""
