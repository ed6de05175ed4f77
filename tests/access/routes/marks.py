ROUTES = """
303 303 303 303 404 401  POST /p/{post}/unread
303 303 404 404 404 401  POST /s/{private_scene}/read
303 303 303 303 404 401  POST /c/{campaign}/read
200 200 200 200 404 302  GET  /s/{scene}?unread
200 200 200 200 404 302  GET  /s/{scene}?at={post}

204 204 204 204 404 401  POST /api/v1/posts/{post}/unread
204 204 404 404 404 401  POST /api/v1/scenes/{private_scene}/read
204 204 204 204 404 401  POST /api/v1/campaigns/{campaign}/read
"""
