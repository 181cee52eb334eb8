"""A language model of two small layers, made on the spot. It needs the `train` extra."""

import tokenizers
import torch
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast
from trl.chat_template_utils import qwen3_instruct_2507_chat_template as TEMPLATE

END, PAD = "<|im_end|>", "<|endoftext|>"


def fitted_to(conversations, tools):
    """A model and its tokenizer that repeat one of these conversations, each about as often as the others."""
    bpe = tokenizers.ByteLevelBPETokenizer()

    def tokenizer():
        return PreTrainedTokenizerFast(
            tokenizer_object=bpe._tokenizer, eos_token=END, pad_token=PAD, chat_template=TEMPLATE, padding_side="left"
        )

    texts = tokenizer().apply_chat_template(conversations, tools=tools, tokenize=False)
    bpe = tokenizers.ByteLevelBPETokenizer()
    bpe.train_from_iterator(texts, 1000, min_frequency=1, special_tokens=[PAD, "<|im_start|>", END])
    words = tokenizer()
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 2, "num_attention_heads": 2}
    ends = {"eos_token_id": words.eos_token_id, "pad_token_id": words.pad_token_id, "bos_token_id": None}
    model = LlamaForCausalLM(LlamaConfig(vocab_size=len(words), **sizes, **ends))
    optimizer = torch.optim.Adam(model.parameters(), 5e-3)
    rows = [torch.tensor([words.encode(text)]) for text in texts]
    for _ in range(200):
        optimizer.zero_grad()
        sum(model(row, labels=row).loss * row.numel() for row in rows).backward()
        optimizer.step()
    return model, words
