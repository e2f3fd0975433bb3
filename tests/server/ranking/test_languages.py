"""The default model reads only English. The cases were written and labelled by a language model."""

import pytest

# For each language: memories with a question about each, and unrelated prompts.
LANGUAGES = {
    "Chinese": (
        {
            "周五用rsync备份相册": "相册什么时候备份？",
            "我的猫叫小白，今年三岁": "我的猫叫什么名字？",
            "我对花生过敏": "我对什么过敏？",
            "备用钥匙放在蓝色的盒子里": "备用钥匙在哪里？",
        },
        ["法国的首都是哪里？", "请解释一下光合作用", "怎么做红烧肉？", "今天天气怎么样？", "地球到月球有多远？"],
    ),
    "Japanese": (
        {
            "毎週木曜日に陶芸教室へ行きます": "陶芸教室は何曜日ですか？",
            "私の犬の名前はポチです": "犬の名前は何ですか？",
            "パスポートは五月に更新する予定です": "パスポートの更新はいつですか？",
            "りんごが大好きです": "りんごは好き？",
        },
        [
            "フランスの首都はどこですか？",
            "光合成について説明してください",
            "月までの距離を教えて",
            "おはようございます",
        ],
    ),
    "Korean": (
        {
            "제 강아지 이름은 초코입니다": "강아지 이름이 뭐였지?",
            "여권은 5월에 갱신해야 합니다": "여권 갱신 언제야?",
            "저는 땅콩 알레르기가 있어요": "내가 무슨 알레르기가 있지?",
        },
        ["프랑스의 수도는 어디입니까?", "광합성을 설명해 주세요", "달까지의 거리는 얼마입니까?"],
    ),
    "French": (
        {
            "Ma sœur Hélène habite à Besançon": "Où habite Helene ?",
            "Je suis allergique aux cacahuètes": "À quoi suis-je allergique ?",
            "La clé de secours est dans la boîte bleue": "Où est la cle de secours ?",
        },
        ["Quelle est la capitale du Pérou ?", "Pourquoi le ciel est-il si haut ?", "Comment fonctionne un moteur ?"],
    ),
    "German": (
        {
            "Mein Zahnarzt heißt Dr. Müller": "Wie heisst mein Zahnarzt?",
            "Der Ersatzschlüssel liegt in der blauen Dose": "Wo ist der Ersatzschlüssel?",
        },
        ["Was ist die Hauptstadt von Peru?", "Wie funktioniert ein Motor?", "Warum ist das Meer salzig?"],
    ),
    "Russian": (
        {
            "Мою собаку зовут Шарик": "Как зовут мою собаку?",
            "Запасной ключ лежит в синей коробке": "Где запасной ключ?",
        },
        ["Какая столица у Перу?", "Почему море солёное?"],
    ),
}


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_question_finds_its_memory_and_unrelated_prompts_find_none(empty, language):
    questions, unrelated = LANGUAGES[language]
    empty.say(*questions)

    assert {memory: empty.recall(question) for memory, question in questions.items()} == {m: [m] for m in questions}
    assert {prompt: empty.recall(prompt) for prompt in unrelated} == {prompt: [] for prompt in unrelated}


@pytest.mark.parametrize(
    ("memory", "queries"),
    [
        ("周五用rsync备份相册", ["rsync", "相册", "ＲＳＹＮＣ"]),
        ("我的猫叫小白", ["猫", "小白"]),
        ("りんごが大好きです", ["りんご"]),
        ("제 강아지 이름은 초코입니다", ["초코", "강아지"]),
        ("Zoë's café is in Łódź", ["zoe", "CAFE", "cafe\u0301", "Lodz"]),
        ("मेरी बिल्ली का नाम मोती है", ["बिल्ली"]),
    ],
)
def test_a_single_word_is_found_however_it_is_written(empty, memory, queries):
    empty.save(memory, "地球是圆的", "The kiln fires on Thursdays")

    assert [empty.search(query) for query in queries] == [[memory]] * len(queries)
