"""The ways of asking that a message is not remembered, in the most used languages. Model-written.

Phrases are separated by commas, and `(a|b)` stands for either. Case and accents do not count.
"""

# A request when it makes up a clause: "don't remember this", but not "I don't remember this song".
CLAUSES = {
    "en": """
        (|this is|this one is|this one's|that's|that is|it's|this stays|strictly|totally|let's go|going|speaking)
            off (the|) record,
        (don't|dont|do not|never|no need to) (remember|memorize|memorise|save|store|record|log|retain)
            (this|that|any of this|any of that|the following|this message|this one|this part|this bit|this chat
            |this conversation|this info|this information|the next part),
        (don't|dont|do not) (remember|memorize|memorise) it, (don't|dont|do not) keep (this|any of this|this message),
        (|this is) not for (|your) (memory|the record), (|this is) not to be (remembered|saved|recorded)
    """,
    "zh": """
        (|这个|这条|这件事|这句话|这段话|以下内容|这些) (不要|别|不用|请勿) (记住|记录|记下|记下来|保存|记),
        (不要|别|不用|请勿) (记住|记录|记下|保存|记) (这个|这条|这条消息|这件事|这句话|这段话|这些|以下内容),
        (不要|别) 把 (这个|这条|这件事|这句话) (记住|记下来|记录下来|存下来),
        (|這個|這件事) (不要|別) (記住|記錄|記下來), (不要|別) (記住|記錄) (這個|這件事), 不留记录
    """,
    "es": """
        no (recuerdes|recuerde|guardes|guarde|memorices|registres|almacenes) (esto|eso|nada de esto|este mensaje),
        (|esto) no lo (recuerdes|memorices), esto no lo guardes,
        (|esto es|esto queda) (extraoficial|extraoficialmente|fuera de registro)
    """,
    "hi": """
        (इसे|इसको|यह|ये|यह बात|ये बात|इस बात को) (याद मत|याद न|याद ना|याद नहीं|मत याद) (रखना|रखो|रखें|रखिए),
        (इसे|इसको|यह|ये) (सेव|रिकॉर्ड) (मत|न) (करना|करो|करें), याद मत (रखना|रखो), ऑफ द रिकॉर्ड,
        (ise|isko|ye|yeh|ye baat) (yaad mat rakhna|yaad mat rakho|save mat karna)
    """,
    "ar": """
        لا (تتذكر|تحفظ|تسجل|تخزن) (هذا|ذلك|هذه الرسالة|هذا الكلام|هذه المعلومة), (|هذا) (خارج السجل|خارج التسجيل)
    """,
    "pt": """
        não (lembre|se lembre|te lembres|lembres) (disso|disto),
        não (lembre|guarde|guardes|salve|memorize|registre|grave)
            (isso|isto|nada disso|esta mensagem|essa mensagem),
        (|isso é|isto é|isso fica) (em off|extraoficialmente|fora do registro)
    """,
    "ru": """
        не (запоминай|запоминайте), не (запоминай|запоминайте|сохраняй|сохраняйте|записывай|записывайте)
            (это|этого|это сообщение),
        это не (запоминай|запоминайте|сохраняй|записывай), не (надо|нужно) (это запоминать|запоминать это),
        (|это) не (для записи|под запись|для протокола)
    """,
    "ja": """
        (|これは|これを|これ|このことは|この話は|今の話は|この内容は|このメッセージは)
            (覚えないで|覚えておかないで|記憶しないで|記録しないで|覚えなくていい),
        (これは|これを|この話は|この内容は|このメッセージは) 保存しないで,
        (|これは|ここからは|この話は) オフレコ (|で|です|だ)
    """,
    "de": """
        (merk|merke) dir (das|dies) (|bitte) nicht, (speicher|speichere) (das|dies) (|bitte) nicht,
        merken sie sich das (|bitte) nicht, (|das) (|bitte) nicht merken, das (|bitte) nicht speichern,
        bitte nicht speichern, (|das ist) nicht (fürs|für das) protokoll
    """,
    "fr": """
        ne (retiens|retenez|mémorise|mémorisez|garde) pas (ça|ceci|cela|ce message),
        n' (enregistre|enregistrez) pas (ça|ceci|cela|ce message), ne (le|la) (retiens|mémorise) pas,
        ne (te souviens|vous souvenez) pas de (ça|ceci|cela), (|c'est) en off, officieusement
    """,
    "ko": """
        (|이건|이거|이거는|이것은|이것을|이걸|이 내용은|이 얘기는|이 메시지는) (기억하지|기록하지)
            (마|마세요|말아줘|말아 주세요|말고),
        (이건|이거|이거는|이것은|이 내용은|이 메시지는) 저장하지 (마|마세요|말아줘|말아 주세요),
        (|이건) 오프 더 레코드 (|로|인데|야|입니다)
    """,
    "it": """
        non (ricordare|memorizzare|salvare|registrare) (questo|questa cosa|questo messaggio|ciò),
        (|questo) non (ricordarlo|memorizzarlo|ricordartelo), (ufficiosamente|in via ufficiosa|fuori verbale)
    """,
    "tr": """
        (bunu|bunları|bu mesajı) (hatırlama|hatırlamayın|kaydetme|kaydetmeyin|aklında tutma|hafızana kaydetme),
        (|bu) kayıt dışı (|olarak|kalsın|olsun)
    """,
    "id": """
        jangan (ingat|simpan|catat|rekam) (ini|hal ini|pesan ini|yang ini), (|ini) jangan (diingat|dicatat),
        ini jangan disimpan, (|ini) di luar catatan
    """,
    "vi": """
        đừng (nhớ|ghi nhớ|lưu|lưu lại|ghi lại) (điều này|cái này|chuyện này|việc này|tin nhắn này|thông tin này),
        (cái này|chuyện này) đừng (nhớ|ghi nhớ|lưu)
    """,
}

# A request wherever it stands.
PHRASES = """
    (keep|leave) (this|that|it|this one|the following) (off the record|out of memory|out of your memory),
    (this is|this stays) (|all|strictly) off the record, (tell you|ask you|ask|say) (something|this) off the record,
    (don't|dont|do not) want (you to remember|this remembered|this saved|this to be remembered|this in your memory),
    (rather|prefer) you (didn't|did not|not|don't) (remember|save|store) (this|that),
    (please not|without) (remember|remembering|save|store) this, please (don't|dont|do not) (remember|memorize),
    (don't|dont|do not) (save|store|add|put|keep|commit|write) (this|that|it|any of this) (to|in|into)
        (your|long term|your long term) memory,
    (don't|dont|do not) (save|add|commit) (this|that|it) to memory,
    (don't|dont|do not) (remember|save|store|record) what (i'm|i am) (about|going) to,
    forget (this|it) (after|once) you, no quiero que (recuerdes|guardes|lo recuerdes),
    não quero que (você|) (lembre|se lembre),
    (不想让你|不希望你) (记住|记录), 記憶に残さないで, 不要 (存入|存到|写入|保存到) 记忆
"""

# What may stand before a request in its clause.
OPENERS = """
    please, pls, plz, and, but, so, also, just, ok, okay, oh, hey, btw, now, actually, hermes, satchel,
    请, 你, 但, 但是, 千万, 請, por favor, pero, y, mas, e, कृपया, प्लीज़, लेकिन, पर, من فضلك, رجاء, أرجوك, لكن,
    пожалуйста, только, но, и, でも, bitte, aber, und, s'il te plaît, s'il vous plaît, stp, mais, et, 제발, 근데,
    per favore, ma, lütfen, ama, tolong, mohon, tapi, xin, làm ơn, vui lòng, nhưng, bạn
"""
# What may end its clause.
CLOSERS = """
    please, pls, ok, okay, though, thanks, anywhere, at all, either, for later, here, now, for a (second|moment|minute),
    啊, 哦, 吧, 了, 好吗, por favor, प्लीज़, من فضلك, رجاء, пожалуйста, ください, 下さい, ね, よ, です, ほしい,
    お願い, お願いします, bitte, s'il te plaît, s'il vous plaît, stp, 요, per favore, lütfen, ya, nhé, nha
"""
# What may carry its clause on, into the thing that is not to be remembered.
CONTINUATIONS = """
    i, my, we, but, because, 我, 但, pero, porque, mas, लेकिन, لكن, но, я, けど, が, んだけど, なんだけど, なんですが,
    aber, mais, ma, ama, tapi, nhưng
"""
