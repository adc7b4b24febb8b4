"""The stages that the methods of the two papers are composed of, one idea to a file.

The *dictionary paper* is Chang et al., "Stanford-UBC Entity Linking at TAC-KBP" (2010). The *IR paper* treats
entity linking as retrieval, on the TAC 2009 data.
"""
