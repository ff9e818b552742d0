"""OpenAI's Whisper on ONNX Runtime: half a minute of sound in, timed words out."""
