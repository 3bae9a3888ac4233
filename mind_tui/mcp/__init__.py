"""The MCP server through which clients read context and make proposals."""
