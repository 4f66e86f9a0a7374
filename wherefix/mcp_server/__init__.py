"""The MCP server: the tools of one warm session, offered to an agent over stdin and stdout."""
