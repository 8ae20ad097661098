"""The user's notes: the only data that trackviewer stores."""
