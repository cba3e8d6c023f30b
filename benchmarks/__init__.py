"""Speed, memory and relevance, each measured beside a peer in the same run."""
