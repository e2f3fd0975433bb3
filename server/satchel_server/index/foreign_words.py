"""The words by which a language other than English is known, written as `satchel.text.fold` leaves them."""


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# A word is left out where, without its accents, it is also a common noun: Vietnamese "cho" is "for" and "dog".
FUNCTION_WORDS = {
    "es": _set("""
        a al algo algun alguna algunas alguno algunos ante aqui asi aunque cada como con conmigo cual cuales cuando
        cuanta cuantas cuanto cuantos de del desde donde e el ella ellas ellos en entre era eres es esa esas ese eso
        esos esta estaba estamos estan estar estas este esto estos estoy fue fueron fui ha habia han has hasta hay he
        hemos la las le les lo los mas me mi mio mis mucho muy nada ni no nos nosotros nuestra nuestro o otra otro para
        pero por porque puede puedes puedo que quien se ser si sin sobre somos son soy su sus tambien te tenemos tengo
        tenia ti tiene tienes todo todos tu tus un una unas uno unos usted y ya yo
    """),
    "pt": _set("""
        a ao aos aquela aquele aqui as ate com comigo como da das de dela dele desde do dos e ela elas ele eles em entre
        era essa esse esta estamos estao estava este estou eu foi foram fui ha isso isto ja lhe mais mas me meu meus mim
        minha minhas muito na nao nas nem no nos nossa nosso num numa o onde os ou para pela pelo pode por porque posso
        pra quais qual quando quantas quanto quantos que quem sao se sem ser seu seus sobre sou sua suas tambem te tem
        temos tenho tinha tudo um uma umas voce voces
    """),
    "fr": _set("""
        a ai as au aussi aux avais avait avec avez avoir avons c ca ce cela ces cet cette chez combien comme comment d
        dans de depuis des donc dont du elle elles en es est et etaient etais etait etes etre il ils j je l la le les
        leur leurs lui m ma mais me mes moi mon n ne nos notre nous on ont ou par pas peut peux plus pour pourquoi qu
        quand que quel quelle quelles quels qui quoi s sa sans se ses si son sont suis sur t ta te tes toi ton tous tout
        tres tu un une vos votre vous y
    """),
    "it": _set("""
        a abbiamo ad agli ai al all alla alle anche c che chi ci come con cosa cui da dal dalla degli dei del dell della
        delle dello di dove e ed era ero essere gia gli ha hai hanno ho i il in io l la le lei lo loro lui ma me mi mia
        mie miei mio molto ne negli nei nel nell nella noi non nostra nostro o per perche piu posso puoi qual quale
        quali quando quante quanti quanto quella quello questa questo se si siamo sono su sua sul sulla suo ti tra tu
        tua tuo tutto un una uno voi
    """),
    "de": _set("""
        aber alle als also am an auch auf aus bei beim bin bis bist bitte da damit dann das dass dein deine dem den denn
        der des dich die diese diesem diesen dieser dieses dir doch du durch ein eine einem einen einer eines er es
        etwas euch fur gibt hab habe haben hast hat hatte hatten hier ich ihm ihn ihnen ihr ihre im in ins ist ja kann
        kannst kein keine konnen mal man mein meine meinem meinen meiner meines mich mir mit muss nach nicht nichts noch
        nur ob oder ohne schon sehr sein seine seit sich sie sind so soll uber um und uns unser unsere unter viel viele
        vom von vor wann war waren warum was weil welche welchem welchen welcher welches wem wen wenn wer werde werden
        wie will wir wird wo woher wohin womit woruber wurde zu zum zur
    """),
    "nl": _set("""
        aan als bij dat de deze die dit een en er geen haar heb hebben heeft het hij hoe ik in is je jij maar me met mij
        mijn naar niet nog of om ons onze ook op te uit van voor waar waarom wanneer was wat we welke wie wij ze zijn
    """),
    "tr": _set("""
        ama bana ben beni benim bir biz bize bizim bu buna bunu cok cunku da daha de degil den diye en gibi hangi
        hangisi hem her hic icin ile ise kac kadar ki kim kimin mi misin miyim mu musun nasil ne neden nedir neler
        nerede nereden nereye neydi neyi nin niye o olan olarak once ona onlar onu onun sana sen senin sey siz su ta te
        var ve veya ya yok
    """),
    "id": _set("""
        ada adalah akan aku anda apa apakah atau bagaimana bahwa belum berapa bisa dalam dan dari dengan di dia dimana
        gak ingin ini itu jika juga kalau kami kamu kapan karena ke kenapa kita lagi mana mau mengapa mereka nggak oleh
        pada saja sangat saya sebuah sedang siapa sudah tapi telah tentang tetapi tidak tolong untuk ya yang
    """),
    "vi": _set("""
        bao cac cai chua chung co cua cung da dang de duoc gi hay khi khong la minh mot nao nay neu nhe nhieu nhu nhung
        o rat roi sao se thi toi trong va vao vay ve vi voi
    """),
}

# No word of these is spelled as one of another language is, so they are dropped wherever they stand.
OTHER_SCRIPTS = _set("""
    а без бы был была были было быть в вам вас ваш весь во вот все всех вы где да для до его ее ей ему если есть еще же
    за зачем и из или им их к как какая какие каким какого какое какой каком какую ко когда кого кто куда ли меня мне
    мной мое моего моей моем моему мои моим моих мой мою моя мы на над нам нас наш наша наши не него нее нет ни них но
    ну о об он она они оно от откуда очень по под пожалуйста почему при про с свое своей свои свой свою себе себя
    сколько со так также там твой тебе тебя то тоже только тот тут ты у уже чем чему что чтобы эта эти это этого этой
    этом этот эту я

    अपना अपनी अपने आप आपका आपकी आपको इस इसके उन उनके उस उसका उसकी उसके उसे एक और कब कर करता करती करते करना करने कहाँ
    कहां का कि कितना कितनी कितने किया किस की कुछ के कैसा कैसे को कोई कौन क्या क्यों गई गए गया जब जो तक तुम तो था थी थे
    नहीं ने पर बहुत बारे भी मुझे में मेरा मेरी मेरे मैं मैंने यह या ये रहा रही रहे लिए लेकिन वह वे वो सा साथ सी से हम
    हमारा हमारी हमारे हमने हमें ही हुआ हुई हुए हूँ हूं है हैं हो

    اذا التي الذي الذين الى الي ان انا انت انني انه انها او اي ايضا اين به بها بين تلك ثم جدا حتى ذلك على عن عند عندما
    عندي في فيه فيها قد كان كانت كل كم كما كنت كيف لا لدي لقد لك لكن لم لماذا لن له لها لي ما ماذا متى مع من نحن هذا هذه
    هل هم هنا هناك هو هي و يا
""")

# Everyday words that give the language of a terse message away, and that remain terms.
TELLING_WORDS = {
    "es": _set("""
        abril agosto anoche anos dentro anteayer ayer diciembre dias domingo enero febrero gracias hace hola hoy jueves
        junio llama lunes manana martes marzo meses miercoles necesito noviembre octubre pasada pasado proxima proximo
        quiero sabado semana semanas septiembre viernes
    """),
    "pt": _set("""
        abril agosto amanha anos anteontem atras dentro dezembro dias domingo feira fevereiro hoje julho junho maio
        meses novembro obrigada obrigado ontem outubro passada passado preciso proxima proximo quero sabado semana
        semanas setembro
    """),
    "fr": _set("""
        annee aout aujourd avril bonjour decembre demain dernier derniere dimanche fevrier hier janvier jeudi jours
        juillet juin lundi mercredi mois novembre octobre prochain prochaine samedi semaine semaines septembre vendredi
    """),
    "it": _set("""
        agosto anni aprile devo dicembre domani domenica dopodomani febbraio gennaio giorni giovedi giugno grazie ieri
        luglio lunedi maggio martedi marzo mercoledi mese mesi novembre oggi ottobre prossima prossimo sabato scorsa
        scorso settembre settimana settimane venerdi voglio
    """),
    "de": _set("""
        danke dezember dienstag donnerstag februar freitag gestern heisst heute immer jahr jahren januar kaufen letzte
        letzten letztes marz mittwoch monat monaten montag morgen nachste nachsten nachstes neue neuen neuer neues
        oktober samstag sonntag tagen termin ubermorgen vorgestern woche wochen wochenende
    """),
    "tr": _set("""
        agustos aralik bugun carsamba cuma cumartesi ekim eylul gecen gelecek hafta haftaya haziran kasim lutfen mayis
        merhaba ocak onumuzdeki pazar pazartesi persembe sali sonra subat temmuz tesekkurler yarin yeni
    """),
    "id": _set("""
        agustus besok bulan depan desember februari hari januari jumat kamis kemarin lalu lusa maret minggu rabu sabtu
        selasa senin suka tahun tanggal terima
    """),
    "vi": _set("biet muon ngay ngoai nguoi thang thich truoc tuan"),
}

# Words of the lists above that turn up in English too: as words, in names, or as abbreviations.
ALSO_ENGLISH = _set("""
    aan ada ale algo alle als ama ante aos apa asi ate aus aux bana bao ben bin bir bis biz cac cai ces cet che chez chi
    chung com come comment como con cosa cui cung dal dan dang dari das dat degli dei del dell della dem den der des
    devo dia dias die dir dit domingo dont dos dove ein ela ele ella elle entre era esa ese eso est esta fur gia hab han
    hari hast hat hay hem hic hoe hola ihr ile ils ini ins ise ist itu kami kann kim kita las lei les llama los lui mal
    man mana mas mau mein met mia mie minh mio mir mis mit moi mon mot nach nada nas nay nei nel nell neu nin nog non
    nos num numa nur ona ons ont ook par para pas per plus pode por pour pra qual que roi sana sans sao sem sen ser ses
    sie sin son sou soy sua sul sur sus tem tes thang thi todo todos toi ton tous tout tra tres tuan tus uber uma una
    uno uns van var vom von vos war wat wen wer wie yang
""")
