"""Prints the multilingual model's centre, the mean vector of model-written text.

Run it with `python -P`, into server/satchel_server/embedding/multilingual_centre.json.
"""

import json

import numpy as np

from satchel_server.embedding import probes
from satchel_server.embedding.multilingual import MultilingualEmbedder

# What people say to an agent, and what it answers, beside the personal matters of the probes.
SENTENCES = """\
ok thanks, that works
can you make it shorter and less formal
why does this query scan the whole table
write a cover letter for a junior analyst job
what's a good way to spend three days in Lisbon
Explain the difference between inflation and deflation.
I'm not sure about this, honestly it has been a long week.
Haha that sounds amazing! How did it go?
Sure! Here are five ideas that you could try, starting with the simplest.
Done. I restarted the container, and the health check passes again.
The function returns an empty list when `limit` is zero, so add a guard before the loop.
The treaty ended the war, but it left the border in dispute for another century.
**Step 2:** Preheat the oven, then whisk the eggs with the sugar until pale.
I'm sorry to hear that. It may help to talk it over with someone you trust.
Kannst du mir eine kurze E-Mail an den Kunden schreiben?
Gern, hier sind drei Vorschläge für das Wochenende.
Hoy he tenido un día muy largo en la oficina.
Claro, primero instala el paquete y luego reinicia el servidor.
Je cherche un cadeau pour l'anniversaire de mon frère.
Voici un résumé des points principaux de l'article.
Qual é a melhor época para visitar o Japão?
Ontem consertei a torneira da cozinha sozinho.
Mi spieghi come funziona un mutuo a tasso fisso?
Yarın sabah erkenden toplantım var.
Tolong buatkan jadwal belajar untuk minggu depan.
Cuối tuần này tôi về quê thăm ông bà.
Nie pamiętam, gdzie zostawiłem klucze.
Напиши скрипт, который удаляет старые файлы.
Конечно, вот несколько советов для начинающих.
Ми вчора ходили в кіно, було чудово.
帮我把这段话改得更简洁一些。
好的，我建议你先从基础的练习开始。
最近工作压力有点大，想出去走走。
このエラーの原因を教えてください。
昨日は友達とラーメンを食べに行きました。
それは素敵ですね。きっと楽しめると思います。
다음 주에 이사를 해야 해서 바빠요.
이 문장을 영어로 번역해 줄래?
ما هي أفضل طريقة لتعلم البرمجة؟
اشتريت هاتفا جديدا الشهر الماضي.
मुझे रात के खाने के लिए कोई आसान रेसिपी बताओ।
मेरी ट्रेन आज दो घंटे देर से आई।
আগামীকাল আমার পরীক্ষা আছে।
พรุ่งนี้ฝนจะตกไหม
""".splitlines()


def main():
    foreign = [text for pairs in (*probes.LATIN, *probes.OTHER_SCRIPTS) for pair in pairs for text in pair]
    texts = [*probes.QUESTIONS[::2], *probes.PASSAGES[1::2], *foreign[::3], *SENTENCES]
    embedder = MultilingualEmbedder()
    centre = np.mean([embedder.uncentred(text) for text in texts], axis=0)
    print(json.dumps([round(value, 5) for value in centre.tolist()]))


if __name__ == "__main__":
    main()
