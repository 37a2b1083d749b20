"""HTML pages that open offline. Their style and drawing code are in templates/, for both packages."""
