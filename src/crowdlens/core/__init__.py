"""Infrastructure shared by the ``wordle`` and ``votes`` packages."""
