SELECT service FROM {database}.series WHERE stream = {stream} LIMIT 1
