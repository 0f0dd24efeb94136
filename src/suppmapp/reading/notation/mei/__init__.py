"""MEI, whose rhythms Verovio works out."""
