"""Growing the trees of halvings that witnesses hold. It is search, for those who stand below `search` too."""
