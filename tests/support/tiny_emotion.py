"""A tiny transformers audio classifier with random weights, standing in for a speech emotion model."""

LABELS = ("neu", "hap", "ang", "sad", "surprise", "fear", "disgust")


def tiny_emotion(folder, labels=LABELS, *, favourite=None):
    """Saves the classifier in `folder` and returns it. With a `favourite` label, it gives that one nearly always."""
    import torch
    from transformers import Wav2Vec2Config, Wav2Vec2FeatureExtractor, Wav2Vec2ForSequenceClassification

    config = Wav2Vec2Config(
        hidden_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=16,
        conv_dim=(8, 8, 8),
        conv_kernel=(10, 8, 8),
        conv_stride=(8, 8, 8),
        num_conv_pos_embeddings=4,
        num_conv_pos_embedding_groups=2,
        classifier_proj_size=8,
        initializer_range=0.5,
        id2label=dict(enumerate(labels)),
    )
    with torch.random.fork_rng(), torch.no_grad():
        torch.manual_seed(0)
        model = Wav2Vec2ForSequenceClassification(config)
        if favourite is not None:
            model.classifier.bias[labels.index(favourite)] = 50
    model.save_pretrained(folder)
    Wav2Vec2FeatureExtractor().save_pretrained(folder)
    return folder


def tiny_whisper_emotion(folder):
    """Saves a classifier with the architecture and the labels of the default model. It finds all seven as likely."""
    from transformers import WhisperConfig, WhisperFeatureExtractor, WhisperForAudioClassification

    labels = ("angry", "disgust", "fearful", "happy", "neutral", "sad", "surprised")
    sizes = {"d_model": 8, "encoder_layers": 1, "encoder_attention_heads": 2, "encoder_ffn_dim": 8}
    config = WhisperConfig(**sizes, decoder_attention_heads=2, num_mel_bins=128, id2label=dict(enumerate(labels)))
    model = WhisperForAudioClassification(config)
    model.classifier.weight.data.zero_()
    model.save_pretrained(folder)
    WhisperFeatureExtractor(feature_size=128).save_pretrained(folder)
    return folder
