"""What is indexed of a memory (passages, terms and vectors), and the interface of the index."""
