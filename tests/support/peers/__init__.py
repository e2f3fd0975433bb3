"""The other memory services, for tests: doubles that keep each service's quirks, and the real Hy-Memory.

What each stands for:

- Vity: `maximem-vity-sdk` 0.3.0, which sends the same requests as Satchel and accepts the double's replies.
- Hosted Mem0: `mem0ai` 2.2.1 in the same two ways, and the OpenAPI document at commit 8d5b786.
- Self-hosted Mem0: the real server at commit 8d5b786, on PostgreSQL with a scripted extractor.
- Metronix: the real server at commit 38c2d73, without Neo4j. The later double follows the source at 08ae57d4.
- Hy-Memory: `hy-memory` 2.0.6 itself. Everything is tested in lite mode, and saved memories in pro mode.
"""
