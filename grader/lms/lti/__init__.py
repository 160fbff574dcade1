"""LTI 1.3, through pylti1p3: registration, launches, and the platform's services."""
