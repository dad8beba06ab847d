"""What each release leaves behind, so that later code can show that it still serves it."""

SECRET_KEY = "the-secret-key-of-the-fixtures"  # their databases hold what it has encrypted
