"""The Streamlit app. It reads queries, calls workflows and draws; it never imports torch."""
