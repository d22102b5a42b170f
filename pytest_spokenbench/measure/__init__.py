"""Everything that loads a measuring model: transcription, speech quality, emotion and embeddings."""
