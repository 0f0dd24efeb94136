"""MusicXML, read in one pass over the XML."""
