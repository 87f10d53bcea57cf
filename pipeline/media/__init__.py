"""Opening, probing and decoding recordings, and making copies that browsers play."""
