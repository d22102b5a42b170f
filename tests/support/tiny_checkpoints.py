"""Randomly initialised checkpoints of real audio-language architectures, small enough to build in a second."""

import json
from base64 import b64encode

SPECIAL = {
    "audio_token": "<|AUDIO|>",
    "audio_bos_token": "<|audio_bos|>",
    "audio_eos_token": "<|audio_eos|>",
    "image_token": "<|IMAGE|>",
    "video_token": "<|VIDEO|>",
    "vision_bos_token": "<|vision_bos|>",
    "vision_eos_token": "<|vision_eos|>",
}
OMNI_TEMPLATE = (
    "{% for turn in messages %}<|im_start|>{{ turn.role }}\n{% for part in turn.content %}"
    "{% if part.type == 'audio' %}<|audio_bos|><|AUDIO|><|audio_eos|>"
    "{% elif part.type == 'text' %}{{ part.text }}"
    "{% else %}<|vision_bos|><|{{ part.type | upper }}|><|vision_eos|>{% endif %}"
    "{% endfor %}<|im_end|>\n{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
WIDTH = 16
DECODER = {
    "hidden_size": WIDTH,
    "intermediate_size": WIDTH,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
    "initializer_range": 0.5,
}
EARS = {"encoder_layers": 1, "encoder_attention_heads": 2, "encoder_ffn_dim": WIDTH, "d_model": WIDTH}
EYES = {"depth": 1, "hidden_size": WIDTH, "intermediate_size": WIDTH, "num_heads": 2, "out_hidden_size": WIDTH}
ROPE = {"rope_type": "default", "rope_theta": 10_000.0, "mrope_section": [2, 1, 1]}


def byte_tokenizer():
    from tokenizers.pre_tokenizers import ByteLevel
    from transformers import Qwen2Tokenizer

    vocab = {letter: index for index, letter in enumerate(sorted(ByteLevel.alphabet()))}
    tokenizer = Qwen2Tokenizer(vocab=vocab, merges=[], eos_token="<|im_end|>", extra_special_tokens=SPECIAL)
    tokenizer.add_tokens(["<|im_start|>"], special_tokens=True)
    return tokenizer


def qwen2_audio(folder):
    import torch
    import transformers as hf

    torch.manual_seed(0)
    tokenizer = byte_tokenizer()
    config = hf.Qwen2AudioConfig(
        audio_config=EARS,
        text_config={"model_type": "qwen2", "vocab_size": len(tokenizer), **DECODER},
        audio_token_index=tokenizer.audio_token_id,
    )
    _initialised(hf.Qwen2AudioForConditionalGeneration, config).save_pretrained(folder)
    hf.Qwen2AudioProcessor(hf.WhisperFeatureExtractor(feature_size=128), tokenizer).save_pretrained(folder)
    return folder


def voxtral(folder):
    """Its tokenizer needs mistral-common."""
    import torch
    import transformers as hf
    from mistral_common.tokens.tokenizers.tekken import Tekkenizer

    torch.manual_seed(0)
    special = [each["token_str"] for each in Tekkenizer.DEPRECATED_SPECIAL_TOKENS]
    special += [f"<SPECIAL_{rank}>" for rank in range(len(special), 35)]
    special[24], special[25], special[34] = "[AUDIO]", "[BEGIN_AUDIO]", "[TRANSCRIBE]"
    size = len(special) + 256
    frames = {"num_mel_bins": 128, "hop_length": 160, "window_size": 400}
    tekken = {
        "config": {"pattern": r"\S+|\s", "default_vocab_size": size, "default_num_special_tokens": 35, "version": "v7"},
        "vocab": [{"rank": n, "token_bytes": b64encode(bytes([n])).decode(), "token_str": None} for n in range(256)],
        "special_tokens": [{"rank": n, "token_str": text, "is_control": True} for n, text in enumerate(special)],
        "audio": {"sampling_rate": 16_000, "frame_rate": 12.5, "audio_encoding_config": frames, "chunk_length_s": 30.0},
    }
    ears = {"hidden_size": WIDTH, "intermediate_size": 4 * WIDTH, "num_hidden_layers": 1, "num_attention_heads": 2}
    text = {"model_type": "llama", "vocab_size": size, "head_dim": 8, **DECODER}
    config = hf.VoxtralConfig(audio_config=ears, text_config=text, audio_token_id=24)
    _initialised(hf.VoxtralForConditionalGeneration, config).save_pretrained(folder)
    hf.WhisperFeatureExtractor(feature_size=128).save_pretrained(folder)
    (folder / "tekken.json").write_text(json.dumps(tekken))
    return folder


def qwen2_5_omni(folder):
    """Thinker, talker and vocoder, with the voices Chelsie and Ethan."""
    import torch
    import transformers as hf

    torch.manual_seed(0)
    tokenizer = byte_tokenizer()
    marks = {
        "audio_token_index": tokenizer.audio_token_id,
        "image_token_index": tokenizer.image_token_id,
        "video_token_index": tokenizer.video_token_id,
        "audio_start_token_id": tokenizer.audio_bos_token_id,
        "audio_end_token_id": tokenizer.audio_eos_token_id,
        "vision_start_token_id": tokenizer.vision_bos_token_id,
        "vision_end_token_id": tokenizer.vision_eos_token_id,
    }
    thinker = {
        "audio_config": {**EARS, "output_dim": WIDTH},
        "vision_config": {**EYES, "fullatt_block_indexes": [0]},
        "text_config": {"vocab_size": len(tokenizer), "rope_parameters": dict(ROPE), **DECODER},
    }
    talker = {"embedding_size": WIDTH, "head_dim": 8, "rope_parameters": dict(ROPE), **DECODER}
    talker |= {f"tts_text_{name}_token_id": index for index, name in enumerate(["start", "end", "pad"])}
    flow = {"hidden_size": WIDTH, "num_hidden_layers": 1, "num_attention_heads": 2, "head_dim": 8, "emb_dim": WIDTH}
    flow |= {"enc_emb_dim": WIDTH, "enc_dim": WIDTH, "enc_channels": [8, 8, 8, 8, 24], "num_embeds": 8448}
    vocoder = {"upsample_initial_channel": 64, "resblock_kernel_sizes": [3], "resblock_dilation_sizes": [[1, 3, 5]]}
    config = hf.Qwen2_5OmniConfig(
        thinker_config=thinker | marks,
        talker_config=talker | marks,
        token2wav_config={"dit_config": flow, "bigvgan_config": vocoder},
    )
    _initialised(hf.Qwen2_5OmniForConditionalGeneration, config).save_pretrained(folder)
    voices = {
        name: {"bos_token": index, "cond": torch.randn(1, WIDTH), "ref_mel": torch.randn(1, 20, 80)}
        for index, name in enumerate(["Chelsie", "Ethan"])
    }
    torch.save(voices, folder / "spk_dict.pt")
    _save_omni_processor(hf.Qwen2_5OmniProcessor, tokenizer, folder)
    return folder


def qwen3_omni(folder):
    """Thinker, talker and vocoder, with the voices Chelsie and Ethan."""
    import torch
    import transformers as hf

    torch.manual_seed(0)
    tokenizer = byte_tokenizer()
    tokenizer.add_tokens(["user", "assistant"])
    token_id = tokenizer.convert_tokens_to_ids
    marks = {f"{kind}_token_id": token_id(SPECIAL[f"{kind}_token"]) for kind in ("audio", "image", "video")}
    marks |= {f"{kind}_start_token_id": token_id(SPECIAL[f"{kind}_bos_token"]) for kind in ("audio", "vision")}
    experts = {**DECODER, "moe_intermediate_size": WIDTH, "num_experts": 2, "num_experts_per_tok": 1}
    thinker = {
        "audio_config": {**EARS, "output_dim": WIDTH, "downsample_hidden_size": WIDTH},
        "vision_config": {**EYES, "patch_size": 14, "deepstack_visual_indexes": [0]},
        "text_config": {**experts, "vocab_size": len(tokenizer), "rope_parameters": dict(ROPE)},
    }
    talker = {
        "text_config": {**experts, "shared_expert_intermediate_size": WIDTH, "rope_parameters": dict(ROPE)},
        "code_predictor_config": {**DECODER, "head_dim": 8, "num_code_groups": 2},
        "num_code_groups": 2,
        "thinker_hidden_size": WIDTH,
        "accept_hidden_layer": 1,
        "spatial_merge_size": 2,
        "speaker_id": {"chelsie": 2301, "ethan": 2302},
    }
    codes = ["eos_token", "nothink", "think_bos", "think_eos", "pad", "bos"]
    talker |= {f"codec_{name}_id": 2150 + index for index, name in enumerate(codes)}
    config = hf.Qwen3OmniMoeConfig(
        thinker_config=thinker | marks,
        talker_config=talker | marks,
        code2wav_config={**DECODER, "initializer_range": 0.02, "num_quantizers": 2, "decoder_dim": 32},
        im_start_token_id=token_id("<|im_start|>"),
        **{f"{role}_token_id": token_id(role) for role in ("user", "assistant")},
        **{f"tts_{name}_token_id": index for index, name in enumerate(["pad", "bos", "eos"])},
    )
    _initialised(hf.Qwen3OmniMoeForConditionalGeneration, config).save_pretrained(folder)
    _save_omni_processor(hf.Qwen3OmniMoeProcessor, tokenizer, folder)
    return folder


def _initialised(kind, config):
    """transformers leaves some weights as whatever was in memory. Deterministic mode shows them as NaN."""
    import torch

    before = torch.are_deterministic_algorithms_enabled()
    torch.use_deterministic_algorithms(True)
    try:
        model = kind(config)
    finally:
        torch.use_deterministic_algorithms(before)
    for weights in model.state_dict().values():
        if weights.is_floating_point() and weights.isnan().any():
            weights.normal_(std=0.02)
    return model


def _save_omni_processor(kind, tokenizer, folder):
    import transformers as hf

    readers = hf.Qwen2VLImageProcessor(), hf.Qwen2VLVideoProcessor(), hf.WhisperFeatureExtractor(feature_size=128)
    kind(*readers, tokenizer, chat_template=OMNI_TEMPLATE).save_pretrained(folder)
